flow 170: 8=12 17=41 37=36 45=30 54=41 88=10
flow 2: 33=2
sections: 2
flow 0: 8=0 17=0 37=0 54=0 88=0
flow 2: 33=2
flow 170: 45=170
sections: 3
