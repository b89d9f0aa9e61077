recalled 10 tofu
short of 3 jam
served 15 from A7
recalled 10 tofu
spoiled 1000
0042 jam 6 until 3
A7 rice 4 until 4
0E77 rice 13 until 4
1E3 tofu 9 until 4
42 tofu 15 until 6
portions: 47
