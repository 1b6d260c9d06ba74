// Under Wine 8, a socket that asks for keep-alive cannot connect.
require('node:net').Socket.prototype.setKeepAlive = function () {
  return this
}
process.binding('tcp_wrap').TCP.prototype.setKeepAlive = () => 0
