#4 restart
#4 restart
#4 text ""
