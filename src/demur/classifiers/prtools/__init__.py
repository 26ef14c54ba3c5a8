"""These are the six classifiers of Ruta's pool, as PRTools defines them."""
