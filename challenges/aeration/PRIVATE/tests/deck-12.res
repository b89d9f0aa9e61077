flow 152: 13=152
flow 0: 14=0
flow 0: 37=0
flow 0: 47=0 69=0 85=0 87=0
sections: 4
flow 52: 13=52
flow 0: 14=0
flow 0: 37=0
flow 0: 47=0
flow 0: 69=0 87=0
flow 0: 85=0
sections: 6
