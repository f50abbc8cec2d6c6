def class_roster(r, g):
    return []
