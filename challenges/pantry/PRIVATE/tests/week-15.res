short of 5 rice
short of 7 tofu
served 5 from A7
served 10 from B12
recalled 4 jam
served 3 from 1E3
1000 jam 9 until 0
0E77 jam 14 until 1
42 jam 9 until 1
1E3 rice 4 until 3
B12 tofu 9 until 4
007 jam 1 until 6
portions: 46
