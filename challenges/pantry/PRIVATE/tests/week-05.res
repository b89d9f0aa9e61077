recalled 16 tofu
no lot 0E77
no lot 0E77
spoiled 1E3
recalled 16 jam
0E12 jam 2 until 5
007 tofu 13 until 6
1000 rice 3 until 9
B12 tofu 2 until 10
0042 tofu 2 until 10
portions: 22
