flow 0: 6=0
flow 5: 30=3 73=0 91=2
flow 0: 35=0 74=0
flow 50: 87=50
sections: 4
flow 0: 6=0
flow 0: 30=0
flow 0: 35=0 74=0
flow 0: 73=0
flow 50: 87=50
flow 4: 91=4
sections: 6
