flow 60: 201=30 202=30
sections: 1
