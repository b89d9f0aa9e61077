recalled 8 jam
served 4 from 42
recalled 1 rice
served 5 from 007
recalled 19 jam
007 tofu 5 until 1
0042 jam 19 until 1
A7 rice 17 until 7
1E3 rice 20 until 9
1000 rice 4 until 9
portions: 65
