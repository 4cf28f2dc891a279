package sandbox

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"os"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/discovery"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/test/sandbox/seal"
)

var (
	//go:embed stages.yaml
	kwokStages []byte
	//go:embed cluster.yaml
	clusterObjects string
	//go:embed simulated.yaml
	simulatedObjects string
)

func (s *Sandbox) startAPIServer(ctx context.Context, schemes []func(*runtime.Scheme) error) error {
	etcd, etcdErr := testenv.PickAddress()
	peer, peerErr := testenv.PickAddress()
	address, addressErr := testenv.PickAddress()
	reach := []string{"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none"}
	if s.RealNode {
		// Pods come in through the Service "kubernetes", and the host through its own loopback.
		address = s.sealed.FromHost.Addr().String()
		reach = []string{"--advertise-address=" + seal.NodeIP, "--kubelet-preferred-address-types=InternalIP"}
		go forward(s.sealed.FromHost)
	}
	if err := errors.Join(etcdErr, peerErr, addressErr, s.writeCredentials(address)); err != nil {
		return err
	}
	_, err := s.spawnTool("etcd", "--data-dir=etcd", "--unsafe-no-fsync", "--log-level=warn",
		"--listen-client-urls=http://"+etcd, "--advertise-client-urls=http://"+etcd,
		"--listen-peer-urls=http://"+peer, "--initial-advertise-peer-urls=http://"+peer, "--initial-cluster=default=http://"+peer)
	if err != nil {
		return err
	}
	_, port, _ := net.SplitHostPort(address)
	s.etcdURL = "http://" + etcd
	s.apiServer, err = s.spawnTool("kube-apiserver", append(reach, "--etcd-servers="+s.etcdURL, "--secure-port="+port,
		"--tls-cert-file=server.crt", "--tls-private-key-file=server.key", "--token-auth-file=tokens.csv",
		"--authorization-mode=RBAC", "--allow-privileged", "--service-cluster-ip-range=10.96.0.0/16",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key",
		// Before Kubernetes 1.36, these two turn on MutatingAdmissionPolicies.
		"--feature-gates=MutatingAdmissionPolicy=true", "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
		"--disable-admission-plugins=TaintNodesByCondition")...)
	if err != nil {
		return err
	}
	if err := s.waitForAPIServer(ctx); err != nil {
		return err
	}

	scheme := runtime.NewScheme()
	builder := append(runtime.SchemeBuilder{clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme, helmv2.AddToScheme,
		sourcev1.AddToScheme}, schemes...)
	if err := builder.AddToScheme(scheme); err != nil {
		return err
	}
	if s.Client, err = client.NewWithWatch(s.Config, client.Options{Scheme: scheme}); err != nil {
		return err
	}
	return s.Apply(ctx, clusterObjects)
}

func (s *Sandbox) waitForAPIServer(ctx context.Context) error {
	probe, err := discovery.NewDiscoveryClientForConfig(s.Config)
	if err != nil {
		return err
	}
	return s.apiServer.waitUntil(ctx, func() error { return probe.RESTClient().Get().AbsPath("/readyz").Do(ctx).Error() })
}

func (s *Sandbox) writeCredentials(address string) error {
	const serviceIP = "10.96.0.1"
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", []net.IP{net.ParseIP(serviceIP)}, []string{"kubernetes.default.svc"})
	if err != nil {
		return err
	}
	accountsKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return err
	}
	s.Config = &rest.Config{Host: "https://" + address, BearerToken: rand.Text(), QPS: -1,
		TLSClientConfig: rest.TLSClientConfig{CAData: certificate}}
	s.Kubeconfig = s.path("kubeconfig")
	// Admission policies know the controller manager, and so the garbage collector, by its usual name.
	controllersToken := rand.Text()
	tokens := fmt.Appendf(nil, "%s,admin,admin,system:masters\n%s,system:kube-controller-manager,controllers\n", s.Config.BearerToken,
		controllersToken)
	return errors.Join(
		os.WriteFile(s.path("server.crt"), certificate, 0o600),
		os.WriteFile(s.path("server.key"), key, 0o600),
		os.WriteFile(s.path("accounts.key"), accountsKey, 0o600),
		os.WriteFile(s.path("tokens.csv"), tokens, 0o600),
		s.writeKubeconfig(s.path("controllers.kubeconfig"), controllersToken),
		s.writeKubeconfig(s.Kubeconfig, s.Config.BearerToken),
	)
}

func (s *Sandbox) writeKubeconfig(path, token string) error {
	const name = "quintet-sandbox"
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: s.Config.Host, CertificateAuthorityData: s.Config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}, path)
}

// startWorkloadControllers starts what turns a Deployment into ready pods.
func (s *Sandbox) startWorkloadControllers(ctx context.Context) error {
	shared := []string{"--secure-port=0", "--leader-elect=false", "--kube-api-qps=500", "--kube-api-burst=1000"}
	controllers, err := s.spawnTool("kube-controller-manager", append(shared, "--kubeconfig=controllers.kubeconfig",
		"--use-service-account-credentials", "--controllers=*,-node-lifecycle-controller",
		"--service-account-private-key-file=accounts.key", "--root-ca-file=server.crt", "--flex-volume-plugin-dir=tmp")...)
	if err != nil {
		return err
	}
	if _, err := s.spawnTool("kube-scheduler", append(shared, "--kubeconfig="+s.Kubeconfig)...); err != nil {
		return err
	}
	startNode := s.startSimulatedNode
	if s.RealNode {
		startNode = s.startRealNode
	}
	if err := startNode(ctx); err != nil {
		return err
	}
	return controllers.waitUntil(ctx, func() error {
		return s.Client.Get(ctx, client.ObjectKey{Namespace: "default", Name: "default"}, &corev1.ServiceAccount{})
	})
}

func (s *Sandbox) startSimulatedNode(ctx context.Context) error {
	if err := errors.Join(s.Apply(ctx, simulatedObjects), os.WriteFile(s.path("stages.yaml"), kwokStages, 0o600)); err != nil {
		return err
	}
	kwok, err := s.spawnTool("kwok", "--kubeconfig="+s.Kubeconfig, "--config=stages.yaml", "--manage-all-nodes", "--cidr=10.244.0.0/16")
	if err != nil {
		return err
	}
	return kwok.waitUntil(ctx, func() error { return s.nodeReady(ctx, "simulated") })
}
