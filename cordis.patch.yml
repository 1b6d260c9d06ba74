- insert:
    - id: dsh-recall-kit
      name: dsh-recall-kit
