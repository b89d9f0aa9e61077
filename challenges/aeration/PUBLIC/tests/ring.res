flow 90: 1=30 2=30 3=30
sections: 1
