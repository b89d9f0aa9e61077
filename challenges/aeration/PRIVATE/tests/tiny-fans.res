flow 6: 7=6
sections: 1
