flow 10: 127=4 128=3 129=3
sections: 1
