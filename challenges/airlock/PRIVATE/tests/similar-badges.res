inner door open
scout entered
scout 2 entered
Scout entered
scout left by the inner door
100 kPa; open: inner; chamber: scout 2, Scout
refused: scout is not in the chamber
refused: 2 is not in the chamber
scout 2 left by the inner door
100 kPa; open: inner; chamber: Scout
