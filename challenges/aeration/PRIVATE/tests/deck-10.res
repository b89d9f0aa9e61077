flow 290: 3=98 9=19 10=116 59=19 86=38
flow 2: 7=1 49=1
sections: 2
flow 0: 3=0 86=0
flow 2: 7=1 49=1
flow 0: 9=0
flow 240: 10=206 59=34
sections: 4
