class LocalGroundedness:
    def __init__(self, s): pass
