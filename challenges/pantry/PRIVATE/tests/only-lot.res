recalled 4 jam
no lot K9
portions: 0
