"""The exercise on anomaly detection and recommender systems. Students get only its helpers."""
