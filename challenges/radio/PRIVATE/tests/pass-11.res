#121 temperature -57.3
noise
noise
noise
lost 9
#131 unknown type 9
#131 repeated
#132 restart
#132 restart
