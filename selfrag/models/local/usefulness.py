class LocalUsefulness:
    def __init__(self, s): pass
