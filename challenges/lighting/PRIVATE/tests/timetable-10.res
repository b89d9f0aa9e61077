bunks: 26457 Wh
ring: 22180 Wh
galley: 30 Wh
total: 48667 Wh
