class LocalWriter:
    def __init__(self, s): pass
