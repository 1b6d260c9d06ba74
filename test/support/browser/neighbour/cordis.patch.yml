- insert:
    - id: neighbour
      name: neighbour
