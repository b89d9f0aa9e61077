inner door open
miner 1 entered
miner 2 entered
miner 3 entered
refused: chamber is full
miner 2 left by the inner door
miner 4 entered
100 kPa; open: inner; chamber: miner 1, miner 3, miner 4
