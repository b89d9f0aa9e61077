flow 100: 1=29 2=57 3=14
sections: 1
flow 0: 1=0
flow 100: 2=80 3=20
sections: 2
