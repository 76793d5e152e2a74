size: old
