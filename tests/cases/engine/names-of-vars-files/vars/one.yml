read: inventory
