recalled 18 jam
recalled 5 tofu
served 4 from 1E3
served 1 from C3
served 1 from B12
short of 9 rice
short of 13 rice
served 2 from 0E77
short of 5 tofu
0042 jam 18 until 0
0E12 jam 20 until 8
portions: 38
