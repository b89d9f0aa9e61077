lab: 913 Wh
ring: 20380 Wh
bunks: 62 Wh
farm: 3816 Wh
dock: 153 Wh
total: 25324 Wh
