bunks: 850 Wh
lab: 15637 Wh
dock: 870 Wh
ring: 440 Wh
total: 17797 Wh
