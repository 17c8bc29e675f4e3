"""Before anyone is asked: find what earlier threads and past requests already say."""
