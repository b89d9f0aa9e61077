served 6 from 007
short of 4 jam
served 4 from 7
spoiled 0E77
recalled 12 jam
recalled 18 jam
42 jam 7 until 6
7 tofu 14 until 7
1E3 rice 7 until 9
0E12 jam 10 until 13
portions: 38
