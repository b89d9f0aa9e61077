no such fan
flow 30: 5=30
sections: 1
