flow 8: 1=4 2=4
sections: 1
flow 8: 1=8
flow 0: 2=0
sections: 2
