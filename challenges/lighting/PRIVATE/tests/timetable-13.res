galley: 3920 Wh
lab: 3404 Wh
ring: 891 Wh
farm: 1090 Wh
bunks: 1267 Wh
total: 10572 Wh
