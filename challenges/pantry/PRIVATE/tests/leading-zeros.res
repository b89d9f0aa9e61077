no lot 007
A jam 1 until 1
7 rice 2 until 2
portions: 3
