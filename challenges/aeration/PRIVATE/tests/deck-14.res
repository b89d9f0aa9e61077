flow 7: 7=3 36=0 88=3 97=1
sections: 1
flow 7: 7=3 36=0 88=3 97=1
sections: 1
