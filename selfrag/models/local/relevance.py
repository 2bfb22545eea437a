class LocalRelevance:
    def __init__(self, s): pass
