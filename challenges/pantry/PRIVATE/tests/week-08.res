recalled 9 jam
spoiled 0E12
recalled 4 tofu
served 5 from 1000
recalled 18 tofu
A7 jam 10 until 4
0E77 tofu 2 until 5
1000 rice 9 until 9
007 jam 19 until 9
portions: 40
