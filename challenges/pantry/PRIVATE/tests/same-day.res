served 2 from B
served 1 from A
A rice 1 until 5
C rice 2 until 5
portions: 3
