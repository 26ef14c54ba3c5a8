"""Why a model decides as it does, and where it does badly. None of it enters a certificate."""
