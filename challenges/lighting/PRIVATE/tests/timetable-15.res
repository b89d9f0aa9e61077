ring: 2418 Wh
galley: 1021 Wh
bunks: 1410 Wh
dock: 354 Wh
total: 5203 Wh
