flow 0: 21=0
flow 434: 23=82 59=19 82=78 85=177 93=78
sections: 2
flow 0: 21=0
flow 384: 23=86 59=21 85=192 93=85
flow 50: 82=50
sections: 3
