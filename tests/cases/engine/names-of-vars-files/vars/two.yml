read: other
