import java.io.BufferedReader;
import java.io.FileReader;
import java.util.Arrays;
import weka.classifiers.trees.J48;
import weka.core.Instances;
import weka.core.Utils;

/**
 * Arguments: TRAIN.arff TEST.arff SECONDS OPTIONS... For each string of J48 options, prints a JSON
 * line with the test rows' class distributions and the time of the quickest fit. Fits are repeated
 * for SECONDS, which lets the JIT compiler warm up.
 */
public class RunJ48 {
    public static void main(String[] args) throws Exception {
        Instances train = read(args[0]), test = read(args[1]);
        for (String options : Arrays.copyOfRange(args, 3, args.length)) {
            J48 tree = new J48();
            tree.setOptions(Utils.splitOptions(options));
            double quickest = Double.MAX_VALUE, spent = 0;
            do {
                long start = System.nanoTime();
                tree.buildClassifier(train);
                double seconds = (System.nanoTime() - start) / 1e9;
                quickest = Math.min(quickest, seconds);
                spent += seconds;
            } while (spent < Double.parseDouble(args[2]));
            double[][] distributions = new double[test.numInstances()][];
            for (int i = 0; i < distributions.length; i++) {
                distributions[i] = tree.distributionForInstance(test.instance(i));
            }
            System.out.println("{\"seconds\": " + quickest
                + ", \"distributions\": " + Arrays.deepToString(distributions) + "}");
        }
    }

    static Instances read(String path) throws Exception {
        Instances rows = new Instances(new BufferedReader(new FileReader(path)));
        rows.setClassIndex(rows.numAttributes() - 1);
        return rows;
    }
}
