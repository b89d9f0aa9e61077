sections: 0
