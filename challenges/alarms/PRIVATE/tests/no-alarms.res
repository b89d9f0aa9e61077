sounding:
