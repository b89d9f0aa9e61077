served 4 from B2
served 2 from A1
A1 rice 8 until 9
C3 jam 6 until 20
portions: 14
