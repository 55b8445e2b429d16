"""Train, and log each run to MLflow. See `python train.py --help`."""

from skillexp.cli.train import main

if __name__ == "__main__":
    main()
