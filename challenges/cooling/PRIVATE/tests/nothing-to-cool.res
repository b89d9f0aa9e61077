run 5 min
unknown zone gym
unknown pump aux
run 61 min
gym 20.0 ok
run 90 min
aux serviced after 125 min
aux serviced after 0 min
