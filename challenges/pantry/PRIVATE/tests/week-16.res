served 15 from 1000
served 1 from 1000
served 11 from A7
recalled 6 jam
served 1 from C3
recalled 7 jam
recalled 13 jam
no lot 42
007 tofu 10 until 1
7 rice 1 until 4
C3 rice 14 until 5
0E77 rice 16 until 7
portions: 41
