"""An inquiry's life: how it opens, its states, and what moves it from one to the next."""
