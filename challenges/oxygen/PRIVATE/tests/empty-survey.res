bottles left: 0
