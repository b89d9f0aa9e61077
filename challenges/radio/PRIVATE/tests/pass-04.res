#124 temperature 12.6
lost 3
#128 restart
noise
#129 temperature -81.3
#130 unknown type 9
#130 repeated
#131 restart
#131 restart
#132 text "dust~ahead"
